"""The commands that make a project and change its settings."""

from typing import Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, AsJson, SoleProject, Token, Url
from piyaz_gql.cli.texts import Description, DescriptionFile, text_of
from piyaz_gql.cli.writing import Writer
from piyaz_gql.client import Json
from piyaz_gql.model.enums import ProjectStatus

commands = Typer()

Title = Annotated[str | None, Option(metavar="TEXT", help="The project's title.")]
Status = Annotated[
    ProjectStatus | None, Option(case_sensitive=False, help="Only an active one hands out work.")
]
RequireReview = Annotated[
    bool | None,
    Option("--require-review/--no-require-review", help="Whether only an approval finishes work."),
]

_PROJECT = "project { id identifier title description status requireReview }"


@commands.command(epilog='Example: piyaz-gql init LINK --title "A link shortener" --require-review')
def init(
    project: Annotated[
        str,
        Argument(metavar="PROJECT", help="What its refs start with: 2 to 12 letters or digits."),
    ],
    title: Title = None,
    description: Description = None,
    description_file: DescriptionFile = None,
    status: Status = None,
    require_review: RequireReview = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Make an empty project."""
    writer = Writer(url, token, as_json)
    made = writer.send(
        "projectCreate",
        _PROJECT,
        identifier=project,
        title=project if title is None else title,
        description=text_of("description", description, description_file),
        status=status,
        requireReview=require_review,
    )
    writer.report(made, _settings(made["project"]))


@commands.command(epilog="Example: piyaz-gql configure SHOP --require-review")
def configure(
    project: SoleProject,
    title: Title = None,
    description: Description = None,
    description_file: DescriptionFile = None,
    status: Status = None,
    require_review: RequireReview = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Change a project's title, status or need for reviews."""
    writer = Writer(url, token, as_json)
    changed = writer.send(
        "projectUpdate",
        _PROJECT,
        projectId=project,
        title=title,
        description=text_of("description", description, description_file),
        status=status,
        requireReview=require_review,
    )
    writer.report(changed, _settings(changed["project"]))


def _settings(project: Json) -> str:
    reviews = "required" if project["requireReview"] else "optional"
    return f"{project['identifier']} is {project['status']}, and reviews are {reviews}."
