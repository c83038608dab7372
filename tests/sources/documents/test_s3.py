import sys

import pytest
from support.sources import Bucket, closed_port, isolate_aws, pdf_with, scan, serving

from hardwon.errors import HardwonError, MissingExtra, Unavailable
from hardwon.sources.documents import s3


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    return Bucket(monkeypatch, tmp_path)


@pytest.fixture
def block(monkeypatch, tmp_path):
    isolate_aws(monkeypatch, tmp_path)
    monkeypatch.setenv("S3_KEY", "tests")
    endpoint = f"http://127.0.0.1:{closed_port()}"
    return {
        "type": "s3",
        "bucket": "docs",
        "endpoint": endpoint,
        "access_key_env": "S3_KEY",
        "secret_key_env": "S3_KEY",
    }


def test_every_page_of_a_prefix_is_read_whatever_the_keys_hold(bucket, tmp_path, monkeypatch):
    monkeypatch.setattr(s3, "PAGE_SIZE", 2)
    names = ["a b+c.md", "deep/er/100%.md", "größe & maß.md", "z.txt", "日本語.md"]
    for name in names:
        bucket.put(f"docs/{name}", f"Text of {name}")
    bucket.put("docs/empty/", "")
    bucket.put("docs/manual.pdf", pdf_with("Open the valve."))
    bucket.put("docs/photo.png", b"\x89PNG")
    bucket.put("private/pay.md", "Not this")
    documents, skipped = scan(bucket.block | {"prefix": "docs/"}, tmp_path)
    assert "Open the valve." in documents.pop("manual.pdf").text
    assert {key: page.text for key, page in documents.items()} == {name: f"Text of {name}" for name in names}
    assert documents["z.txt"].path == f"s3://{bucket.name}/docs/z.txt"
    assert list(skipped) == ["photo.png"]


def test_a_wrong_bucket_or_key_says_what_to_check(bucket, tmp_path):
    with pytest.raises(HardwonError, match=r"NoSuchBucket.*`bucket`"):
        scan(bucket.block | {"bucket": "no-such-bucket"}, tmp_path)
    bucket.cut_off()
    with pytest.raises(HardwonError, match="Check the credentials"):
        scan(bucket.block, tmp_path)


@pytest.mark.parametrize(
    "reply",
    [
        (200, b"<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"),
        (200, b"<ListBucketResult><IsTrunc"),
        (200, b"<html><body>Sign in</body></html>"),
        (503, b"<Error><Code>SlowDown</Code></Error>"),
    ],
)
def test_a_listing_that_breaks_off_is_not_taken_for_its_end(block, tmp_path, reply):
    with serving(lambda *_: reply) as url, pytest.raises(Unavailable):
        scan(block | {"endpoint": url}, tmp_path)


def test_a_server_that_is_down_may_be_tried_again(block, tmp_path):
    with pytest.raises(Unavailable, match="cannot be reached"):
        scan(block, tmp_path)


def test_without_the_extra_it_says_how_to_install_it(block, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore", None)
    with pytest.raises(MissingExtra, match="s3"):
        scan(block, tmp_path)
