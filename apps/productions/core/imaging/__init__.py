"""Documents as pages. Import from the modules themselves, each of which loads its heavy libraries only when called.

imager.image(source) -> Imaged               an unstamped PDF; raises Unimageable
typesetting.slip_sheet(lines) -> bytes       a PDF of one page
stamping.stamp(pdf, numbers, legend)         a Bates number a page, and the legend, in a margin of their own
pages.page_picture(pdf, index, dpi)          and page_count, joined
pictures.page_files(pdf, colour=True)        each page as a Group 4 TIFF or a JPEG
words.page_words(pdf, index), text_of(words) words with boxes; picture_words(picture) reads a picture by OCR
assembling.pdf_of(sheets)                    a PDF from pictures and words alone
pool.Pool().map(function, items)             child processes with limits, where all of the above belong
"""
