"""Put a multilabel report together."""

from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.report.multilabel import figures, tables
from voxdecode.report.multilabel.answer import answer
from voxdecode.report.multilabel.decoders import decoder_sections
from voxdecode.report.multilabel.methods import methods
from voxdecode.report.multilabel.notices import notices
from voxdecode.report.multilabel.obstacles import GROUP_NAMES, weakness
from voxdecode.report.multilabel.results import Results
from voxdecode.report.multilabel.verdicts import claim, lead, verdict
from voxdecode.report.page import Figure, Page, Section, Table
from voxdecode.report.references import cited_in


def multilabel_page(analysis: MultilabelAnalysis) -> Page:
    results = Results.load(analysis)
    sections = [
        part for split in reversed(results.shown) for part in _split_sections(results, split)
    ]
    if results.decoders and results.shown:
        overview: list[str | Table | Figure] = [tables.ladder_table(results)]
        if len(results.shown) > 1 or analysis.preset:
            overview.insert(0, figures.ladder(results))
        sections.insert(0, Section("Overview", overview))
    labels: list[str | Table | Figure] = [tables.label_table(results), figures.prevalence(results)]
    sections += [
        Section("Labels", labels, folded=not analysis.preset),
        *decoder_sections(analysis),
    ]
    paragraphs = methods(results)
    prose = [item for section in sections for item in section.items if isinstance(item, str)]
    return Page(
        lead=lead(results),
        verdicts=[verdict(results, model) for model in results.decoders],
        notices=list(notices(results)),
        sections=sections,
        methods=paragraphs,
        figure=answer(results),
        references=cited_in([*paragraphs, *prose]),
    )


def _split_sections(results: Results, split: str) -> list[Section]:
    meaning = f"A significant score here means that {claim(results, split)}."
    prospect, preset = results.prospects[split], results.settings.preset
    if prospect.smallest_p > results.settings.alpha:
        meaning = f"This split cannot test whether {claim(results, split)}. {weakness(prospect)}"
    if preset and split == "image":
        meaning = f"This is the paper's split. {meaning}"
    title = f"{GROUP_NAMES[split].capitalize()} held out"
    main: list[str | Table | Figure] = [meaning, tables.score_table(results, split)]
    more: list[str | Table | Figure] = [figures.per_label(results, split)]
    if results.settings.permutations:
        more[:0] = tables.p_value_table(results, split), figures.nulls(results, split)
    if len(results.decoders) > 1:
        more.append(tables.comparison_table(results, split))
    if results.decoders:
        main.append(tables.label_auc_table(results, split))
        more.append(figures.confusions(results, split))
    if preset or split != results.deciding:
        return [Section(title, main + more, folded=not preset)]
    return [Section(title, main), Section(f"{title}: nulls and errors", more, folded=True)]
