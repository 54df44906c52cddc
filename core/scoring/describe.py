"""A signature in words."""

from markerscope.core.errors import listed
from markerscope.core.evaluation.proportions import Estimate
from markerscope.core.signature import Signature


def describe(signature: Signature) -> str:
    """Its markers, where it came from, how it did there, and its cut-offs."""
    origin, cutoffs = signature.origin, signature.cutoffs
    kind = "A bare score" if signature.prevalence is None else "A risk"
    sentences = [f"{kind} from {listed(signature.markers, 8)}."]
    if origin.kind == "discovered" and origin.cohort:
        facts = [f"{origin.n:,} patients"] if origin.n else []
        if origin.auc is not None:
            interval = origin.ci or (float("nan"), float("nan"))
            facts.append(f"{origin.basis} AUROC {Estimate(origin.auc, *interval).text('.2f')}")
        simulated = " (simulated data)" * origin.simulated
        sentences.append(f"Trained on {origin.cohort}{simulated}{': ' * bool(facts)}{', '.join(facts)}.")
    if origin.kind == "typed":
        sentences.append("It was typed in, so its training patients and ranges can't be checked.")
    if cutoffs:
        style = "g" if signature.prevalence is None else ".1%"
        at = f", at a prevalence of {signature.prevalence:.1%}" if signature.prevalence else ""
        sentences.append(
            f"Low is below {cutoffs.rule_out:{style}} and high from {cutoffs.rule_in:{style}}{at}."
        )
    return " ".join([*sentences, origin.note]).strip()
