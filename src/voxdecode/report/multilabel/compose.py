"""Put a multilabel report together."""

from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.report.multilabel import figures, tables
from voxdecode.report.multilabel.decoders import decoder_sections
from voxdecode.report.multilabel.methods import methods
from voxdecode.report.multilabel.results import GROUP_NAMES, Results
from voxdecode.report.multilabel.verdicts import claim, lead, notices, verdict
from voxdecode.report.page import Page, Section
from voxdecode.report.references import cited_in


def multilabel_page(analysis: MultilabelAnalysis) -> Page:
    results = Results.load(analysis)
    sections = [
        Section("Labels", [tables.label_table(results), figures.prevalence(results)]),
        *(_split_section(results, split) for split in reversed(results.ladder)),
        *decoder_sections(analysis),
    ]
    if results.decoders:
        overview = Section("Overview", [figures.ladder(results), tables.ladder_table(results)])
        sections.insert(0, overview)
    paragraphs = methods(results)
    prose = [item for section in sections for item in section.items if isinstance(item, str)]
    return Page(
        lead=lead(results),
        verdicts=[verdict(results, model) for model in results.decoders],
        notices=list(notices(results)),
        sections=sections,
        methods=paragraphs,
        references=cited_in([*paragraphs, *prose]),
    )


def _split_section(results: Results, split: str) -> Section:
    meaning = f"A significant score here means that {claim(results, split)}."
    if split == "image":
        meaning = f"This is the paper's split. Where no subject repeats, a{meaning[1:]}"
    elif obstacle := results.obstacle(split):
        meaning = f"This split cannot test whether {claim(results, split)}. {obstacle}"
    section = Section(
        f"{GROUP_NAMES[split].capitalize()} held out", [meaning, tables.score_table(results, split)]
    )
    if results.settings.permutations:
        section.items.extend([tables.p_value_table(results, split), figures.nulls(results, split)])
    if len(results.decoders) > 1:
        section.items.append(tables.comparison_table(results, split))
    section.items.append(figures.per_label(results, split))
    if results.decoders:
        section.items.append(tables.label_auc_table(results, split))
        section.items.append(figures.confusions(results, split))
    return section
