"""Search, filters, sorting, paging and CSV for a Polars table, all from the URL's query.

    listing = Listing(frame, request.GET, search=["name"], filters={"state": "State"}, sort="-wait")
    if listing.wants_csv:
        return listing.csv("workloads")

A template takes `listing`: it includes fragments/list_controls.html, heads columns with `{% sort_header %}` from
`{% load listing %}`, loops over `listing.rows`, and includes fragments/list_foot.html. For the API, see api/tables.py.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from io import BytesIO
from typing import Any, NamedTuple

import polars as pl
from django.core.paginator import Page, Paginator
from django.http import HttpResponse, QueryDict
from django.utils.http import content_disposition_header

MOST_CHOICES = 60
_ROW = "_row"
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"
_TEXT = pl.col(pl.String)
# Empty, or with an ASCII digit or letter first. Comparing is several times quicker than any pattern.
_STARTS_PLAINLY = (_TEXT == "") | ((_TEXT >= "0") & (_TEXT < ":")) | ((_TEXT >= "A") & (_TEXT < "{"))


class Filter(NamedTuple):
    name: str
    title: str
    chosen: str
    choices: list[str]  # empty where there are too many to offer


class Listing:
    """`?q=` looks for every word in the `search` columns, `?COLUMN=` filters, and `?sort=-a,b` orders.

    A filter on a column of lists keeps the rows whose list holds the value.
    """

    def __init__(
        self,
        table: pl.DataFrame,
        query: QueryDict,
        *,
        search: Sequence[str] = (),
        filters: Mapping[str, str] | None = None,
        sort: str = "",
        size: int = 50,
    ) -> None:
        self.table, self.query, self.search, self.size = table, query, search, size
        self.titles, self.total = filters or {}, table.height
        self.words = query.get("q", "").strip()[:200] if search else ""
        self.wants_csv = query.get("format") == "csv"
        asked = query.get("sort", "")
        sortable = {name for name, kind in table.schema.items() if not kind.is_nested()}
        self.sort_understood = not asked or all(key.removeprefix("-") in sortable for key in asked.split(","))
        self.sort = asked if asked and self.sort_understood else sort

    @property
    def narrowed(self) -> bool:
        return bool(self.words) or any(self.query.get(name) for name in self.titles)

    @cached_property
    def matching(self) -> pl.DataFrame:
        """Every row that passes, in order."""
        return self._in_order()

    @cached_property
    def unordered(self) -> pl.DataFrame:
        """The same rows, for less work."""
        return self.table.filter(self._conditions()) if self.narrowed else self.table

    def _conditions(self) -> Iterator[pl.Expr]:
        for name in self.titles:
            if value := self.query.get(name):
                nested = self.table.schema[name].is_nested()
                yield pl.col(name).list.contains(value) if nested else pl.col(name).cast(str) == value
        for word in self.words.split():
            found = (pl.col(name).str.contains_any([word], ascii_case_insensitive=True) for name in self.search)
            yield pl.any_horizontal(found)

    @cached_property
    def _passing(self) -> pl.DataFrame:
        """Row numbers and what they are sorted by, so that a page gathers only its own rows of a wide table."""
        rows = self.table.lazy().with_row_index(_ROW).filter(pl.lit(True), *self._conditions())
        return rows.select(*self._keys).collect()

    @cached_property
    def _keys(self) -> dict[str, bool]:
        """Whether each descends. With the row number last, Polars need not be stable, and sorts only up to the page."""
        return {key.removeprefix("-"): key.startswith("-") for key in [*self.sort.split(","), _ROW] if key}

    def _in_order(self, start: int = 0, length: int | None = None) -> pl.DataFrame:
        rows = self._passing.lazy().sort(list(self._keys), descending=list(self._keys.values()), nulls_last=True)
        return self.table[rows.slice(start, length).select(_ROW).collect().to_series()]

    @property
    def count(self) -> int:
        return self._passing.height

    def slice(self, start: int, length: int) -> list[dict[str, Any]]:
        return self._in_order(start, length).to_dicts()

    @cached_property
    def page(self) -> Page[int]:
        return Paginator(range(self.count), self.size).get_page(self.query.get("page"))

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return self.slice((self.page.number - 1) * self.size, self.size)

    @cached_property
    def filters(self) -> list[Filter]:
        """Those worth showing: in use, or with something to choose between."""
        shown = []
        for name, title in self.titles.items():
            column, chosen = self.table[name], self.query.get(name, "")
            values = (column.explode() if column.dtype.is_nested() else column).unique().drop_nulls().sort().cast(str)
            choices = [value for value in values if value] if len(values) <= MOST_CHOICES else []
            if chosen or len(choices) > 1:
                shown.append(Filter(name, title, chosen, choices if chosen in ("", *choices) else [chosen, *choices]))
        return shown

    def csv(self, name: str) -> HttpResponse:
        return csv_response(self.matching, name)


def csv_response(table: pl.DataFrame, name: str) -> HttpResponse:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    flat = table.with_columns(pl.col(pl.List(pl.String)).list.join(" "))
    # Looking is several times quicker than replacing, and few columns need it.
    risky = [each.name for each in flat.select((~_STARTS_PLAINLY).any()) if each.item()]
    flat.with_columns(pl.col(risky).str.replace(_FORMULA, "'$1")).write_csv(text := BytesIO())
    disposition = content_disposition_header(as_attachment=True, filename=f"{name}.csv")
    return HttpResponse(text.getvalue(), "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})
