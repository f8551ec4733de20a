"""Every text comes back from every encoding that is read, however short or unusual it is."""

import pytest

from verifier.syntax.decoding import decode

TEXTS = [
    "",
    "a\n",
    "name\tcost\nmill\t17\n\u2605\t15\n",
    "name|cost\n\u041e\u0442\u0434\u044b\u0445|20\n",
    "name|cost\n\u2660\u2665|3\n",
    "name,cost\nÉ,1\nÉ,2\n",
    "name|cost\nmill|20\n€|8\n€|6\n",
    "name;cost\nÉPÉE;17\nÜ;5\n",
    "name,text\n\u9f8d,\u30ab\u30fc\u30c9 \U0001f409\n",
    "# coding: cp1252\ncafé\n",
]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_a_text_comes_back_with_the_encoding_that_writes_it_again(text):
    unmarked = [(text, encoding) for encoding in ("utf-8", "utf-16-le", "utf-16-be")]
    marked = [(f"\ufeff{text}", each) for each in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")]
    western = [(text, "cp1252")] if text.encode("cp1252", "ignore").decode("cp1252") == text else []
    for written, encoding in unmarked + marked + western:
        read, found = decode("cards.csv", written.encode(encoding))
        assert (read, read.encode(found)) == (written, written.encode(encoding)), encoding
