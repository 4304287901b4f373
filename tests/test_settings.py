import os
import subprocess
import sys
from pathlib import Path

import pytest

from stepwell import settings
from stepwell.errors import UsageError
from tests.support.processes import stepwell

CLEAN = "# models\nMODEL_FAMILY=ollama\nOLLAMA_MODEL_NAME=llama3.2:3b  # small\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        ("# modèles\n" + CLEAN).encode("cp1252"),
        b"export MODEL_FAMILY = 'ollama'\nOLLAMA_MODEL_NAME=\"llama3.2:3b\"",
    ],
)
def test_env_file_reads_the_same_however_it_was_saved(saved):
    Path(".env").write_bytes(saved)
    assert (settings.get("MODEL_FAMILY"), settings.get("OLLAMA_MODEL_NAME")) == ("ollama", "llama3.2:3b")


def test_the_environment_beats_the_file_which_stays_out_of_it():
    Path(".env").write_text(CLEAN)
    os.environ["MODEL_FAMILY"] = "azure"
    assert settings.get("MODEL_FAMILY") == "azure"
    assert settings.get("OLLAMA_MODEL_NAME")
    assert "OLLAMA_MODEL_NAME" not in os.environ


def test_a_bad_line_is_named_but_not_quoted():
    Path(".env").write_text("A=1\n\nOPENAI_API_KEY sk-secret\n")
    with pytest.raises(UsageError, match="line 3") as caught:
        settings.get("MODEL_FAMILY")
    assert "sk-secret" not in str(caught.value)


def test_a_folder_called_env_is_not_a_settings_file():
    Path(".env").mkdir()
    assert settings.get("MODEL_FAMILY") is None


@pytest.mark.parametrize("text", ["soon", "0", "-1", "nan", "inf"])
def test_a_bad_number_names_its_variable(text):
    os.environ["MODEL_TIMEOUT"] = text
    with pytest.raises(UsageError, match="MODEL_TIMEOUT"):
        settings.number("MODEL_TIMEOUT", 5)


def test_importing_and_building_an_agent_touch_nothing():
    Path(".env").write_text("not a setting\n")
    program = (
        "import logging, sys, threading, stepwell; stepwell.Agent();"
        "assert not logging.root.handlers and threading.active_count() == 1;"
        "assert not {'aiohttp', 'dotenv', 'genai_prices', 'rich', 'numpy'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    assert os.listdir() == [".env"]


def test_utf8_that_was_cut_in_a_character_is_still_utf8():
    assert settings.decode_text("café naïve".encode()[:9]) == "café na\ufffd"


@pytest.mark.parametrize("text", ["\ufffd", "wor\ufffdflow", "café \ufffd\ufffd"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_replacement_character_that_was_written_is_no_sign_of_another_encoding(text, encoding):
    assert settings.decode_text(text.encode(encoding)) == text


def test_a_misspelled_setting_is_pointed_out(monkeypatch):
    monkeypatch.setenv("STEPWELL_JOURNEL", "elsewhere.db")
    monkeypatch.setenv("STEPWELL_OF_THE_USERS_OWN", "1")
    said = stepwell("runs").stderr
    assert ("STEPWELL_JOURNEL is not a setting" in said, "STEPWELL_JOURNAL?" in said, "OWN" in said) == (
        True,
        True,
        False,
    )
