"""Showing how a failure is recognised."""

from typing import Annotated, Any

import typer

from hardwon.interfaces.cli.terminal import Batch, Json, Request, answer_batch, emit, paint, text_or_stdin
from hardwon.signature import sign


def signature(
    text: Annotated[str | None, typer.Argument(help="A command's output. Default: stdin.", show_default=False)] = None,
    command: Annotated[str, typer.Option(help="The command that printed it.", show_default=False)] = "",
    exit_code: Annotated[int | None, typer.Option(help="Its exit code.", show_default=False)] = None,
    as_json: Json = False,
    batch: Batch = False,
) -> None:
    """Show the lines that explain a failure, and its signature."""

    def reply(request: Request) -> dict[str, Any]:
        code = exit_code if request.exit_code is None else request.exit_code
        return sign(request.text, request.command or command, code)._asdict()

    if batch:
        return answer_batch(reply)
    signed = reply(Request(text_or_stdin(text).encode(errors="replace").decode()))
    if as_json:
        return emit(signed)
    if signed["signature"] is None:
        unsure = exit_code is None
        return print("No failure found." + (" If the command did fail, give its --exit-code." if unsure else ""))
    print(paint(signed["signature"], "bold") + ("  (it says that something failed, but not what)" * signed["vague"]))
    for title, lines in (("Key lines", signed["key_lines"]), ("Signed as", signed["normalised"].split("\n"))):
        print(paint(f"\n{title}", "dim"), *(f"  {paint(line)}" for line in lines), sep="\n")
    return None
