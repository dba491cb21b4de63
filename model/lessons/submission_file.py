"""Encoding a student's submission as a PDF attachment, and reading it back."""

import base64
import io
import logging
import re
import zlib

import msgspec
lazy import pypdf

from ..errors import InputError
from ..i18n import _
from .hand_in import HandIn
from .progress_schema import SubmissionSchema

ATTACHMENT_NAME = "answers.txt"
_SIGNATURE = b"GRADIENT-LAB-ANSWERS"
_VERSION = 1
_RECORD_PATTERN = re.compile(
    _SIGNATURE + rb" (?P<version>[0-9]{1,4}) (?P<checksum>[0-9a-f]{8}) (?P<payload>[A-Za-z0-9+/=]*)\."
)
_PDF_HEADER_SEARCH_BYTES = 1024
"""PDF viewers accept a header anywhere in this many leading bytes."""
_MAX_DECOMPRESSED_BYTES = 5_000_000
"""The limit for each stream. The attachment for the whole course is under 50 kB."""
_MAX_ATTACHMENT_COUNT = 50

# pypdf logs each repair that it makes, without the file's name. Without a handler that would go to standard error.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def encode_submission(submission: HandIn) -> bytes:
    """Return one ASCII line: the signature, the version, a CRC-32 and the JSON in base64."""
    payload = base64.b64encode(msgspec.json.encode(SubmissionSchema.from_submission(submission)))
    return b"%b %d %08x %b.\n" % (_SIGNATURE, _VERSION, zlib.crc32(payload), payload)


def decode_submissions(content: bytes) -> list[HandIn]:
    """Return the submissions in `content`, which is a PDF or an extracted attachment. A merged PDF can have several."""
    if not content:
        raise _build_corruption_error()
    if content.startswith(_SIGNATURE):
        return [_decode_record(content)]
    if b"%PDF" not in content[:_PDF_HEADER_SEARCH_BYTES]:
        raise InputError(_("It is not a file that Hand in makes."))
    records = _read_attachments(content)
    if not records:
        raise InputError(_("It has no answers attached. It was not made by Hand in, or was printed to another PDF."))
    return list(map(_decode_record, records))


def _read_attachments(pdf_content: bytes) -> list[bytes]:
    """Return the attachments named `ATTACHMENT_NAME`, with any prefix that a merge has added."""
    configuration = pypdf.Configuration(
        zlib_maximum_output_length=_MAX_DECOMPRESSED_BYTES,
        lzw_maximum_output_length=_MAX_DECOMPRESSED_BYTES,
        run_length_maximum_output_length=_MAX_DECOMPRESSED_BYTES,
        brotli_maximum_output_length=_MAX_DECOMPRESSED_BYTES,
        ascii85_maximum_output_length=_MAX_DECOMPRESSED_BYTES,
        embedded_files_maximum_count=_MAX_ATTACHMENT_COUNT,
        jbig2dec_binary=None,  # A student's file must not start an external program.
    )
    try:
        with pypdf.apply_configuration(configuration):
            return [
                attachment.content
                for attachment in pypdf.PdfReader(io.BytesIO(pdf_content)).attachment_list
                if any(name.endswith(ATTACHMENT_NAME) for name in (attachment.name, attachment.alternative_name or ""))
            ]
    except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError) as error:
        raise InputError(_("It is encrypted. Ask for a copy without a password.")) from error
    except pypdf.errors.LimitReachedError as error:
        message = _("It exceeds a limit of the PDF reader ({cause}). Ask for the original file.")
        raise InputError(message.format(cause=str(error).removesuffix("."))) from error
    except MemoryError:
        raise
    except Exception as error:  # On malformed input pypdf also raises built-in exceptions, such as KeyError.
        raise _build_corruption_error() from error


def _decode_record(record: bytes) -> HandIn:
    match = _RECORD_PATTERN.match(record)
    if match and int(match["version"]) > _VERSION:
        raise InputError(_("It was made by a later version of Gradient Lab."))
    if not match or zlib.crc32(match["payload"]) != int(match["checksum"], 16):
        raise _build_corruption_error()
    try:
        return msgspec.json.decode(base64.b64decode(match["payload"]), type=SubmissionSchema).to_submission()
    except (ValueError, msgspec.MsgspecError) as error:
        raise _build_corruption_error() from error


def _build_corruption_error() -> InputError:
    return InputError(_("It is damaged. Ask for it again."))
