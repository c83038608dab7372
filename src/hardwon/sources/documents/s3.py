"""Documents in an S3 bucket, or on any server that speaks its protocol."""

import os
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, ClassVar

from hardwon.credentials import VariableName, credential, require_http
from hardwon.errors import HardwonError, MissingExtra, Unavailable
from hardwon.sources.connector import Folders
from hardwon.sources.documents.files import FileSettings, Selection
from hardwon.sources.documents.formats import UNKNOWN_FORMAT, is_document, read_document
from hardwon.text.plain import one_line
from hardwon.types.documents import Deferred, Document, Found, Pipeline, Skipped

PAGE_SIZE = 1000
ARCHIVED = ("GLACIER", "DEEP_ARCHIVE")


class S3Connector:
    pipeline: ClassVar[Pipeline] = "documents"

    class Settings(FileSettings, frozen=True, kw_only=True):
        bucket: str
        prefix: str = ""
        endpoint: str = ""
        region: str = ""
        profile: str = ""
        access_key_env: VariableName = ""
        secret_key_env: VariableName = ""

        def __post_init__(self) -> None:
            if self.endpoint:
                require_http(self.endpoint)
            if bool(self.access_key_env) != bool(self.secret_key_env):
                raise ValueError("give both `access_key_env` and `secret_key_env`, or neither")

    def __init__(self, settings: Settings, folders: Folders) -> None:
        self._settings = settings

    def scan(self) -> Iterator[Found]:
        settings, selection = self._settings, Selection(self._settings)
        with _explained(f"s3://{settings.bucket}"), closing(self._client()) as client:
            for listed in self._objects(client):
                name = listed["Key"]
                key, path = name[settings.prefix.rfind("/") + 1 :], f"s3://{settings.bucket}/{name}"
                if name.endswith("/") or not selection.takes(key):
                    continue
                if not is_document(key, settings):
                    yield Skipped(path, UNKNOWN_FORMAT)
                elif listed.get("StorageClass") in ARCHIVED:
                    yield Skipped(path, "it is in archival storage")
                else:
                    # An ETag is not always a hash of the bytes, so it only hints at a change.
                    version = f"{listed.get('ETag')} {listed['Size']} {listed.get('LastModified')}"
                    deferred = Deferred(
                        key=key, path=path, version=version, read=partial(self._read, client, name, key)
                    )
                    yield selection.oversized(path, listed["Size"]) or deferred

    def _client(self) -> Any:
        import boto3
        from botocore.config import Config
        from botocore.session import Session

        settings, core = self._settings, Session()
        session = boto3.Session(
            botocore_session=core,
            aws_access_key_id=credential(settings.access_key_env) or None,
            aws_secret_access_key=credential(settings.secret_key_env) or None,
            profile_name=settings.profile or None,
            region_name=settings.region or None,
        )
        config = Config(
            connect_timeout=10,
            retries={"total_max_attempts": 1},  # The sync does the retrying.
            s3={"addressing_style": "path" if settings.endpoint else "auto"},
        )
        # boto3 takes a file of authorities and no context. Its own file lacks the system's private ones.
        named = core.get_config_variable("ca_bundle") or os.environ.get("REQUESTS_CA_BUNDLE")
        authorities = named or ssl.get_default_verify_paths().cafile
        return session.client("s3", endpoint_url=settings.endpoint or None, config=config, verify=authorities)

    def _objects(self, client: Any) -> Iterator[dict[str, Any]]:
        request = {"Bucket": self._settings.bucket, "Prefix": self._settings.prefix, "MaxKeys": PAGE_SIZE}
        while True:
            page = client.list_objects_v2(**request)
            yield from page.get("Contents", ())
            if page.get("IsTruncated") is False:
                return
            # boto3's paginator would take this for the end, and the objects not yet listed for gone.
            if page.get("NextContinuationToken") in (None, request.get("ContinuationToken")):
                raise Unavailable(f"the listing of s3://{self._settings.bucket} broke off.")
            request["ContinuationToken"] = page["NextContinuationToken"]

    def _read(self, client: Any, name: str, key: str) -> Document | Skipped:
        path = f"s3://{self._settings.bucket}/{name}"
        with _explained(path):
            content = client.get_object(Bucket=self._settings.bucket, Key=name)["Body"].read()
        return read_document(key, path, content)


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        from botocore import exceptions, parsers
    except ImportError as error:
        raise MissingExtra("An S3 source", "s3") from error
    broken = (exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.IncompleteReadError)
    try:
        yield
    except exceptions.ClientError as error:
        # Only the code: a server's message may repeat the access key.
        status, code = error.response["ResponseMetadata"]["HTTPStatusCode"], error.response["Error"].get("Code")
        if status >= 500 or status == 429:
            raise Unavailable(f"the server failed on {what} ({code}).") from error
        advice = "the credentials, and that they may list and read it" if status == 403 else "`bucket` and `endpoint`"
        raise HardwonError(f"the server refused {what} ({code}). Check {advice}.") from error
    except parsers.ResponseParserError as error:
        raise Unavailable(f"the reply for {what} is not S3's. Check `endpoint`.") from error
    except broken as error:
        raise Unavailable(f"{what} cannot be reached: {error}.") from error
    except exceptions.NoCredentialsError as error:
        raise HardwonError(
            f"there are no credentials for {what}. Set `profile`, or `access_key_env` and `secret_key_env`."
        ) from error
    except exceptions.BotoCoreError as error:
        raise HardwonError(f"{what} cannot be read: {one_line(str(error))}") from error
