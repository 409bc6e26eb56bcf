"""Turns a Word document into HTML."""

import io
import zipfile

from decisis.readers.decoding import Unreadable

_MAX_UNPACKED_BYTES = 10 * 2**20
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Bullet 2'] => ul|ol > li > ul > li:fresh
p[style-name='List Bullet 3'] => ul|ol > li > ul|ol > li > ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
p[style-name='List Number 2'] => ul|ol > li > ol > li:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name^='toc '] => !
"""


def word_as_html(raw: bytes, ref: str) -> str:
    """Return the HTML for a `.docx` file, with its tracked changes accepted. Raises Unreadable."""
    import mammoth

    try:
        _refuse_bomb(raw, ref)
        converted = mammoth.convert_to_html(
            io.BytesIO(raw), style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda _: []
        )
    except Unreadable:
        raise
    except Exception as error:  # The library has no error of its own for a damaged file.
        reason = "it is damaged, locked with a password, or no Word document; save it again as .docx"
        raise Unreadable(ref, reason) from error
    return str(converted.value)


def _refuse_bomb(raw: bytes, ref: str) -> None:
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        parts = archive.infolist()
    # Only with these two methods, which are all that Word uses, does unpacking stop at the stated size.
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise zipfile.BadZipFile("unknown compression")
    if sum(part.file_size for part in parts) > _MAX_UNPACKED_BYTES:
        raise Unreadable(ref, f"it unpacks to more than {_MAX_UNPACKED_BYTES // 2**20} MB")
