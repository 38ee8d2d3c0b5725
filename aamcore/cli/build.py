"""Build a model from the labelled images in a folder. It is written as MODEL.amf, with a report in MODEL.txt.

DIR    the folder, or a video, with its ASF files
EXT    use only images of this type, such as jpg
MODEL  the model's name, with a path if need be
ACF    a configuration file of the AAM-API
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

import aamcore
from aamcore import evaluation, formats, model, training
from aamcore.cli.console import Console, UsageError
from aamcore.cli.inputs import MODEL_SUFFIX, open_model, take_extension, with_model_suffix
from aamcore.cli.labelled import open_labelled
from aamcore.cli.options import add_json, add_out
from aamcore.support.errors import FileError
from aamcore.support.wording import counted

EXAMPLE = "aamc build heads faces\naamc b hands jpg hand hand.acf"


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s DIR [EXT] MODEL [ACF] [options]"
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("words", nargs="*", metavar="[EXT] MODEL [ACF]")
    parser.add_argument("--base", type=Path, metavar="MODEL", help="extend this model, which was made on other images")
    add_out(parser, "the folder to write in; or, where MODEL is left out, the model", metavar="PATH")
    add_json(parser)


def run(args: Namespace, console: Console) -> None:
    suffix, words = take_extension(args.words)
    acf = formats.read_acf(words.pop()) if _ends_with_acf(words) else None
    if len(words) > 1:
        wrong = f"{words[0]!r} is not an image type that can be read" if suffix is None else f"{words[1]!r} is no ACF"
        raise UsageError(f"It takes DIR [EXT] MODEL [ACF], in that order, and {wrong}")
    name = Path(args.out or "", *words)
    if name.name in ("", "..") or any(word in ("", ".") or word.endswith(("/", os.sep)) for word in words):
        raise UsageError("Give the model a name")
    path = with_model_suffix(name)
    settings = aamcore.Settings(appearance=model.AppearanceSettings.from_acf(acf)) if acf else None
    base = open_model(args.base) if args.base else None

    with open_labelled(args.folder, suffix, console) as labelled:
        examples = labelled.examples()
        console.outputs.claim(path)
        try:
            built = aamcore.train(examples, base=base, settings=settings, progress=console.progress)
        except FileError:
            built = aamcore.train(labelled.readable_examples(), base=base, settings=settings, progress=console.progress)
    aamcore.save_model(built, path)
    lines = evaluation.model_report(built)
    try:
        evaluation.write_report(console.outputs.claim(path.with_suffix(".txt")), "model", lines)
    except FileError as error:
        console.warn(error)
    if acf:
        _extras(acf, built, path.parent, lines, console)
    facts = evaluation.describe_model(built)
    modes = ", ".join(f"{facts[f'{kind}_modes']} {kind}" for kind in model.KINDS)
    text = (
        f"Wrote {path}: {counted(facts['examples'], 'example')} of {counted(facts['points'], 'point')}; {modes} modes."
    )
    console.report({"model": path, **facts}, text + training.sharing_caution(built))


def _ends_with_acf(words: list[str]) -> bool:
    last = Path(*words[-1:])
    return last.suffix.lower() == ".acf" or (len(words) == 2 and last.is_file() and last.suffix.lower() != MODEL_SUFFIX)


def _extras(acf: formats.Acf, built: aamcore.Model, folder: Path, report: list[str], console: Console) -> None:
    def place(name: str) -> Path:
        return console.outputs.claim(folder / name)

    if acf.verbose:
        console.say("\n".join(report))
    if acf.registration_movie:
        evaluation.write_registration_movie(place("registration.avi"), built)
    if acf.variance_image:
        evaluation.write_variance_image(place("modelvar.bmp"), built)
    if acf.documentation:
        evaluation.write_documentation(place, built)
