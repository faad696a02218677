"""CheckM2's database of KO-labelled proteins, which DeepCheck needs: finding it, checking it and downloading it."""

import hashlib
import logging
import os
import shutil
import tarfile
import urllib.error
import urllib.request
from collections.abc import Collection
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path

from asmaudit.errors import AuditError
from asmaudit.files import atomic
from asmaudit.models import checksum
from asmaudit.progress import progress

log = logging.getLogger(__name__)

VARIABLE = "CHECKM2DB"
FILE_NAME = "uniref100.KO.1.dmnd"
ARCHIVE_URL = "https://zenodo.org/records/14897628/files/checkm2_database.tar.gz"
ARCHIVE_MD5 = "07c10655620843b517d0df0c160d911f"
# As CheckM2 lists them. Its two releases hold the same proteins, packed by two versions of DIAMOND.
CHECKM2_CHECKSUMS = (
    "1b86ef3eac0813c1853f53182c17657045e3763d66f384ec95747261a63ae46f",
    "aff3badcd2bd389539e833b5a0d446c13fb257d71abcb6c73fac38e8ab070acb",
)
CHUNK = 1 << 20
SILENT_SECONDS = 60


def find_database(given: str | os.PathLike[str] | None) -> Path:
    """The file itself, from its path, a folder that CheckM2 or we unpacked it into, or CheckM2's variable."""
    if not (named := given or os.environ.get(VARIABLE)):
        raise AuditError(
            f"DeepCheck needs CheckM2's database: give --database, or set {VARIABLE}. "
            "'asmaudit database --outdir DIR' downloads it."
        )
    places = [Path(named), Path(named, FILE_NAME), Path(named, "CheckM2_database", FILE_NAME)]
    if found := next(filter(Path.is_file, places), None):
        return found
    raise AuditError(f"{named}{'' if given else f' (from {VARIABLE})'}: is no file, nor a folder with {FILE_NAME}")


def check_database(database: Path, checksums: Collection[str]) -> str:
    """Returns its checksum, which takes a pass over 3 GB."""
    if (found := checksum(database)) not in checksums:
        raise AuditError(
            f"{database}: is damaged, or not the database that the model was trained on. Counts from another "
            "would shift completeness by several points. Use that database, or train a model on this one."
        )
    return found


def _fetch_rest(url: str, archive: Path) -> None:
    held = archive.stat().st_size if archive.exists() else 0
    request = urllib.request.Request(url, headers={"Range": f"bytes={held}-"} if held else {})
    try:
        with urllib.request.urlopen(request, timeout=SILENT_SECONDS) as response:
            size = int(response.headers.get("Content-Length", 0))
            with archive.open("ab" if response.status == HTTPStatus.PARTIAL_CONTENT else "wb") as target:
                begin = target.tell()
                chunks = iter(lambda: response.read(CHUNK), b"")
                target.writelines(progress(chunks, f"Downloading {url}", size // CHUNK + 1))
                if target.tell() - begin < size:
                    raise HTTPException("the connection closed early")
    except (HTTPException, OSError, ValueError) as error:
        is_whole = isinstance(error, urllib.error.HTTPError) and error.code == HTTPStatus.RANGE_NOT_SATISFIABLE
        if not is_whole:
            raise AuditError(f"{url}: {error}. Run the command again to go on from where it stopped.") from error


def download_database(outdir: str | os.PathLike[str], url: str = ARCHIVE_URL, md5: str = ARCHIVE_MD5) -> Path:
    """Download and unpack it, unless `outdir` has it. A stopped download goes on from where it was."""
    database, archive = Path(outdir) / FILE_NAME, Path(outdir) / f".{md5}.tar.gz.partial"
    if database.exists():
        return database
    database.parent.mkdir(parents=True, exist_ok=True)
    _fetch_rest(url, archive)
    with archive.open("rb") as handle:
        is_sound = hashlib.file_digest(handle, lambda: hashlib.md5(usedforsecurity=False)).hexdigest() == md5
    if not is_sound:
        archive.unlink()
        raise AuditError(f"{url}: what came has not the MD5 {md5}, and was deleted. Run the command again.")
    log.info("Unpacking")
    with tarfile.open(archive, "r|gz") as tar, atomic(database) as partial:
        member = next((member for member in tar if Path(member.name).name == FILE_NAME), None)
        if not (source := member and tar.extractfile(member)):
            raise AuditError(f"{url}: holds no {FILE_NAME}")
        with partial.open("wb") as target:
            shutil.copyfileobj(source, target)
    archive.unlink()
    return database
