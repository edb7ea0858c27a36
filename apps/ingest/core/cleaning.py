"""A document's HTML with nothing left in it that runs, fetches or hides."""

import re

import nh3

TAGS = nh3.ALLOWED_TAGS - {"area", "map"} | {"font", "big", "tfoot", "address", "section"}
ATTRIBUTES = {
    "*": {"style", "align", "valign", "width", "height", "dir", "title", "bgcolor", "color"},
    "img": {"src", "alt"},
    "font": {"face", "size"},
    "ol": {"start", "type"},
    "table": {"border", "cellpadding", "cellspacing"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_SIDES = ("", "-top", "-right", "-bottom", "-left")
# Not `display`, `position` or `opacity`: a reviewer must see what the sender hid.
STYLES = {
    *("color", "background-color", "width", "max-width", "text-align", "text-decoration", "text-indent"),
    *("font-family", "font-style", "font-weight", "font-size", "vertical-align", "white-space", "border-collapse"),
    *(f"{name}{side}" for name in ("margin", "padding", "border") for side in _SIDES),
}
_PICTURE = re.compile(r"data:image/(png|jpe?g|gif|bmp|webp);base64,", re.IGNORECASE)


def cleaned(markup: str) -> str:
    """Links lose their addresses too: one click would tell the sender that the message is being reviewed."""
    return nh3.clean(
        markup,
        tags=TAGS,
        clean_content_tags={"script", "style", "title"},
        attributes=ATTRIBUTES,
        attribute_filter=lambda tag, name, value: None if name == "src" and not _PICTURE.match(value) else value,
        filter_style_properties=STYLES,
        url_schemes={"data"},
        link_rel=None,
    )
