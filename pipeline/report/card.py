"""A strategy chart as one HTML file, which prints on one sheet."""

from pipeline.report.templating import new_environment, static_text


def chart_card(chart: object) -> str:
    """`chart` is what `make_chart` or `score_chart` gave."""
    return new_environment().get_template("card.html").render(chart=chart, style=static_text("style.css"))
