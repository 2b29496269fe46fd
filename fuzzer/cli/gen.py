"""`zerostep gen`: print generated programs."""

from pathlib import Path

import click

from corpus.campaign import require_outside_campaign
from fuzzer import dialects
from fuzzer.cli import options
from fuzzer.errors import ZerostepError
from fuzzer.escaping import escape_text
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import generate_program
from fuzzer.generators.registry import Rule


def _probe_rules(name: str, timeout: float, memory: float) -> tuple[Rule, ...]:
    from fuzzer.campaign.probe import probe_accepted_rules
    from fuzzer.targets import open_target

    target = open_target(name, limits=options.create_limits(timeout, memory))
    rules = probe_accepted_rules(target, lambda message: click.echo(escape_text(message), err=True))
    if not rules:
        raise ZerostepError(f"{name} rejects every generated program. Specify a tool built on mlir-opt's driver.")
    return rules


@click.command()
@click.option("--count", type=click.IntRange(min=0), default=1, show_default=True, metavar="N", help="Program count.")
@click.option(
    "--seed", type=int, default=0, show_default=True, metavar="N", help="The same seed gives the same programs."
)
@click.option(
    "--size",
    type=click.IntRange(1, 10_000),
    default=30,
    show_default=True,
    metavar="N",
    help="Ops per program, roughly.",
)
@click.option("--safe", is_flag=True, help="Programs free of undefined behavior, as used to find wrong results.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="Write one file per program."
)
@options.target
@options.timeout
@options.memory
def command(
    count: int, seed: int, size: int, safe: bool, out: Path | None, target: str | None, timeout: float, memory: float
) -> None:
    """Print generated programs in the generic form, split by `// -----`.

    With --target, they use every rule that the compiler accepts, and no other.
    """
    rules = _probe_rules(target, timeout, memory) if target else None
    if out:
        require_outside_campaign(out)
        out.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        module = generate_program(Choices.from_seed(f"{seed} {index}"), safe=safe, rules=rules, size=size)
        text = dialects.generic_text(module)
        if out is None:
            click.echo(f"// -----\n{text}" if index else text, nl=False)
            continue
        path = out / f"{seed}-{index:05}.mlir"
        require_outside_campaign(path)
        if path.exists() and path.read_bytes() != text.encode():
            raise ZerostepError(f"{path} exists with different content. Choose another --out or --seed.")
        path.write_bytes(text.encode())
