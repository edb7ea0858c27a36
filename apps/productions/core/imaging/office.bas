' Runs inside LibreOffice, from a profile of our own. It prints each file that appears in one folder.
' An order is a file named "order" that says "all" or "plain". The answer is "done", and "out.pdf" if it could be made.
Option Explicit

Sub Serve
    Dim folder As String, files As Object, mode As String, channel As Integer, idle As Long
    folder = Environ("IMAGING_FOLDER")
    files = createUnoService("com.sun.star.ucb.SimpleFileAccess")
    files.createFolder(folder & "/ready")
    Do While idle < 6000
        If files.exists(folder & "/order") Then
            channel = FreeFile
            Open folder & "/order" For Input As channel
            Line Input #channel, mode
            Close channel
            PrintFile(files, folder, mode = "all")
            files.move(folder & "/order", folder & "/done")
            idle = 0
        End If
        Wait 20
        idle = idle + 1
    Loop
    StarDesktop.terminate()
End Sub

Sub PrintFile(files As Object, folder As String, everything As Boolean)
    Dim document As Object, stream As Object, filter As String
    On Error GoTo Failed
    stream = files.openFileRead(folder & "/in")
    document = Opened(stream, "file:///untrusted")
    ' An untrusted referrer blocks linked pictures, but also some OpenDocument files. The kernel can block the pictures.
    If IsNull(document) And Environ("IMAGING_CONFINED") = "yes" Then
        stream = files.openFileRead(folder & "/in")
        document = Opened(stream, "")
    End If
    If IsMisread(document) Then Error 1
    If document.supportsService("com.sun.star.sheet.SpreadsheetDocument") Then
        filter = "calc_pdf_Export"
        PrepareSheets(document, everything)
    ElseIf document.supportsService("com.sun.star.text.TextDocument") Then
        filter = "writer_pdf_Export"
        PrepareText(document, everything)
    ElseIf document.supportsService("com.sun.star.presentation.PresentationDocument") Then
        filter = "impress_pdf_Export"
    Else
        filter = "draw_pdf_Export"
    End If
    document.storeToURL(folder & "/partial.pdf", Array(Setting("FilterName", filter), Setting("FilterData", Array( _
        Setting("ExportHiddenSlides", everything), Setting("ExportNotes", False), Setting("ExportFormFields", False), _
        Setting("ExportBookmarks", False), Setting("IsSkipEmptyPages", True)))))
    files.move(folder & "/partial.pdf", folder & "/out.pdf")
Failed:
    Release(document, stream)
End Sub

' From a stream, so that no field can print our path. 0 is NEVER_EXECUTE, and NO_UPDATE.
Function Opened(stream As Object, referrer As String) As Object
    Opened = StarDesktop.loadComponentFromURL("private:stream", "_blank", 0, Array( _
        Setting("InputStream", stream), Setting("Hidden", True), Setting("Referer", referrer), _
        Setting("MacroExecutionMode", CInt(0)), Setting("UpdateDocMode", CInt(0))))
End Function

' A file that no filter knows is opened as plain text, which would print the bytes of whatever is embedded in it.
Function IsMisread(document As Object) As Boolean
    Dim argument As Variant
    For Each argument In document.getArgs()
        If argument.Name = "FilterName" Then IsMisread = Left(argument.Value, 4) = "Text"
    Next
End Function

Sub Release(document As Object, stream As Object)
    On Error Resume Next
    document.close(True)
    stream.closeInput()
End Sub

Sub PrepareText(document As Object, everything As Boolean)
    Dim dispatcher As Object
    If everything Then
        document.RedlineDisplayType = 2 ' Insertions and deletions both.
    ElseIf document.Redlines.hasElements() Then
        document.RedlineProtectionKey = Array()
        dispatcher = createUnoService("com.sun.star.frame.DispatchHelper")
        dispatcher.executeDispatch(document.CurrentController.Frame, ".uno:AcceptAllTrackedChanges", "", 0, Array())
        If document.Redlines.hasElements() Then Error 1
    End If
End Sub

Sub PrepareSheets(document As Object, everything As Boolean)
    Dim sheet As Object, index As Long, note As Long
    For index = 0 To document.Sheets.Count - 1
        sheet = document.Sheets.getByIndex(index)
        If everything Then Reveal(document, sheet)
        ' A comment that was left open would cover cells.
        For note = 0 To sheet.Annotations.Count - 1
            If sheet.Annotations.getByIndex(note).IsVisible Then sheet.Annotations.getByIndex(note).IsVisible = False
        Next
        Fit(document, sheet)
    Next
End Sub

' What a protected sheet will not give up is put on an added page, from the file's text.
Sub Reveal(document As Object, sheet As Object)
    Dim used As Object
    On Error Resume Next
    document.unprotect("")
    sheet.unprotect("")
    sheet.IsVisible = True
    sheet.setPrintAreas(Array())
    sheet.AutomaticPrintArea = True
    used = UsedArea(sheet)
    used.Rows.IsVisible = True
    used.Columns.IsVisible = True
End Sub

' A row stays on one page where it can be read there, and a number is not left as "###".
Sub Fit(document As Object, sheet As Object)
    Dim used As Object, style As Object, column As Object, index As Long, was As Long, short As Long
    On Error Resume Next
    used = UsedArea(sheet)
    For index = 0 To used.Columns.Count - 1
        column = used.Columns.getByIndex(index)
        If column.IsVisible And column.queryContentCells(1 + 2 + 16).Count > 0 Then
            was = column.Width
            column.OptimalWidth = True
            If column.Width > 4000 Then column.Width = 4000
            If column.Width < was Then column.Width = was
        End If
    Next
    style = document.StyleFamilies.getByName("PageStyles").getByName(sheet.PageStyle)
    If used.Size.Width > style.Width - style.LeftMargin - style.RightMargin Then
        If style.Width < style.Height Then
            short = style.Width
            style.IsLandscape = True
            style.Width = style.Height
            style.Height = short
        End If
        style.ScaleToPagesX = 1 + Int(used.Size.Width / (2 * style.Width))
        style.ScaleToPagesY = 0
    End If
End Sub

Function UsedArea(sheet As Object) As Object
    Dim cursor As Object
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(False)
    UsedArea = sheet.getCellRangeByPosition(0, 0, cursor.RangeAddress.EndColumn, cursor.RangeAddress.EndRow)
End Function

Function Setting(name As String, value As Variant) As Object
    Dim made As New com.sun.star.beans.PropertyValue
    made.Name = name
    made.Value = value
    Setting = made
End Function
