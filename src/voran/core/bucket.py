"""The file store in S3. Its endpoint and keys come from the AWS_ variables, as for any S3 client."""

from collections.abc import Iterator
from contextlib import contextmanager

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from django.core.files.base import ContentFile
from storages.backends.s3 import S3Storage

from voran.errors import Refused


@contextmanager
def _in_words() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise Refused("The file store cannot be used ({cause}). Check VORAN_FILES_URL.", cause=error) from error


class Bucket(S3Storage):  # type: ignore[misc]
    """Its failures are refusals, and come soon: an approval stores its snapshot under the company's lock."""

    def __init__(self, name: str, folder: str) -> None:
        super().__init__(
            bucket_name=name,
            location=folder,
            client_config=Config(
                connect_timeout=5,
                read_timeout=30,
                retries={"mode": "standard"},
                # Not every S3 server knows Amazon's checksums, and each file is held against its SHA-256 anyway.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
            transfer_config=TransferConfig(use_threads=False),
        )

    @_in_words()
    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        with super()._open(name, mode) as file:
            return ContentFile(file.read())

    @_in_words()
    def _save(self, name: str, content: "File[bytes]") -> str:
        return str(super()._save(name, content))

    @_in_words()
    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        folders, files = super().listdir(name)
        return folders, files
