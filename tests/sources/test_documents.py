import zipfile

import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from deskwork import DeskworkError
from deskwork.sources import is_table, read_document


def test_text_in_another_encoding(tmp_path):
    (tmp_path / "policy.txt").write_bytes("退货期限为七天。\r\n运费由买家承担。".encode("gbk"))
    assert read_document(tmp_path / "policy.txt") == "退货期限为七天。\n运费由买家承担。"


def test_html_keeps_its_headings_and_loses_its_scripts(tmp_path):
    (tmp_path / "page.html").write_text("<h1>Refunds</h1><script>x = 1</script><p>Within 7 days.</p>")
    assert read_document(tmp_path / "page.html") == "# Refunds\n\nWithin 7 days."


def test_word(tmp_path):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(tmp_path / "policy.docx", "w") as archive:
        body = "<w:body><w:p><w:r><w:t>Within 7 days.</w:t></w:r></w:p></w:body>"
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}">{body}</w:document>')
    assert read_document(tmp_path / "policy.docx") == "Within 7 days."


def test_a_pdf_gives_its_text_and_a_scan_says_that_it_has_none(tmp_path):
    pdf = PdfWriter()
    page = pdf.add_blank_page(200, 200)
    pdf.write(tmp_path / "scan.pdf")
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in names.items()})
    page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F1"): font})
    content = DecodedStreamObject()
    content.set_data(b"BT /F1 12 Tf 10 100 Td (Within 7 days.) Tj ET")
    page.replace_contents(content)
    pdf.write(tmp_path / "policy.pdf")

    assert read_document(tmp_path / "policy.pdf") == "Within 7 days."
    with pytest.raises(DeskworkError, match="OCR"):
        read_document(tmp_path / "scan.pdf")


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.png"])
def test_a_damaged_or_binary_file_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0")
    with pytest.raises(DeskworkError, match=name):
        read_document(tmp_path / name)


def test_tables_are_told_by_name():
    assert [is_table(name) for name in ("a.CSV", "a.xlsx", "a.txt", "a.md")] == [True, True, False, False]
