"""One target under libFuzzer, which takes over its process. `__main__` starts one of these for each target."""

import random
import signal
import sys
import time
from pathlib import Path

from benchmarks.fuzz import targets
from benchmarks.fuzz.target import with_json_changed

_INSTRUMENTED = ["stepwell", "lark"]


def main(name: str, folder: str, seconds: str, atheris_folder: str, *flags: str) -> None:
    sys.path.append(atheris_folder)
    import atheris

    corpus, words = Path(folder, "corpus"), Path(folder, "words")
    with atheris.instrument_imports(include=_INSTRUMENTED):
        target = targets.load(name)
        corpus.mkdir(exist_ok=True)
        for number, seed in enumerate(target.seeds()):
            (corpus / f"seed-{number}").write_bytes(seed)
            target.check(seed)  # lazy imports happen here, and not against the clock
    words.write_text(
        "".join('"' + "".join(f"\\x{byte:02x}" for byte in word.encode()) + '"\n' for word in target.words)
    )

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        chance = random.Random(seed)
        changed = with_json_changed(data, chance) if chance.random() < 0.6 else data
        return changed[:most] if changed != data else atheris.Mutate(data, most)

    end = time.process_time() + int(seconds)

    def check(data: bytes) -> None:
        target.check(data)
        if time.process_time() > end:  # libFuzzer's own limit is on the clock, which a busy machine would waste
            signal.raise_signal(signal.SIGUSR1)

    arguments = [sys.argv[0], str(corpus), f"-dict={words}", f"-artifact_prefix={folder}/", *flags]
    atheris.Setup(arguments, check, **({"custom_mutator": mutate} if target.is_json_lines else {}))
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
