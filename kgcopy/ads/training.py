"""What the workers do to train an ad writer and to tune one."""

import shutil
from pathlib import Path

import pyarrow as pa

from kgcopy.ads.clicks import ClickModel
from kgcopy.ads.config import TuningConfig
from kgcopy.ads.guard import AdGuard
from kgcopy.ads.kit import Kit
from kgcopy.ads.network_policy import NetworkPolicy
from kgcopy.ads.reward import Reward
from kgcopy.ads.tuning import Policy, learn, tune_policy
from kgcopy.guard.law import Law
from kgcopy.writer.config import PRESETS, WriterConfig
from kgcopy.writer.training.from_texts import segment_texts, train_on_texts
from kgcopy.writer.training.holdout import split_by_title
from knowledge.glossary import load_glossary
from knowledge.text.segmenter import Segmenter, open_segmenter, save_segmenter_words
from warehouse.reading.sifting import with_columns
from warehouse.store.stages import save_tables


def train_ad_writer(
    folder: Path, texts: pa.Table, segmenter: Segmenter, config: WriterConfig, pretrained: str | None = None
) -> None:
    """Train on `ad_texts`. As with every writer, the pairs stay beside it: the guard and tuning read them."""
    pairs = segment_texts(texts, segmenter, PRESETS[config.preset].title_words)
    pairs = with_columns(pairs, title=texts["heading"], details=texts["text"], copy=texts["target"])
    save_tables(folder, pairs=pairs, entities=load_glossary())
    if not pretrained:
        train_on_texts(folder, texts, segmenter, config)
        return
    from kgcopy.ads.pretrained import Pretrained

    policy, training = Pretrained(pretrained, pairs, segmenter, config.device), split_by_title(pairs)[0].to_pylist()
    plan = TuningConfig(epochs=config.epochs or 1, seed=config.seed)
    for epoch in range(plan.epochs):
        learn(policy, training, plan, epoch)
    policy.save(folder)
    save_segmenter_words(folder, segmenter.words)


def tune_writer(folder: Path, kit: Kit, clicks: ClickModel, law: Law, config: TuningConfig) -> dict[str, float]:
    """Save in `folder` the kit's writer, tuned on its own pairs. Return what changed on the held-out pages."""
    shutil.copytree(kit.writer, folder, ignore=shutil.ignore_patterns("*.safetensors"), dirs_exist_ok=True)
    pairs = kit.pairs()
    guard = AdGuard.learn(pairs, kit.guard(law))
    if kit.is_pretrained:
        from kgcopy.ads.pretrained import Pretrained

        policy: Policy = Pretrained(kit.writer, pairs, open_segmenter(kit.lexicon), config.device)
    else:
        policy = NetworkPolicy(kit.writer, guard, config.device)
    report = tune_policy(policy, pairs, Reward.learn(clicks, guard, pairs), config)
    policy.save(folder)
    return report
