"""All of a company's returns in one table."""

from voran.cli import output
from voran.core.access import Access
from voran.filing import views
from voran.filing.calendar import next_to_prepare
from voran.filing.declared import Declared
from voran.text import say


def overview(access: Access) -> None:
    company = access.company()
    found = views.newest_runs(company)

    def show() -> None:
        output.line(company.name + (f" ({say('practice')})" if company.practice else ""), "bold")
        rows = (
            (
                views.title(run),
                views.STATE_NAMES[run.state],
                run.due,
                (run.declared or Declared()).figures.get("83"),
                sum(each.count for each in run.blockers if each.blocks) or None,
                say("out of date") if views.is_stale(company, run) else run.ticket,
            )
            for run in found
        )
        output.table([say("Return"), say("State"), say("Due"), "Kz 83", say("Tasks"), ""], rows)
        output.line()
        output.line(say("Next:"))
        output.hint(f"voran prepare {next_to_prepare(company)}")

    output.result({"company": company.name, "runs": [views.run_data(company, run) for run in found]}, show)
