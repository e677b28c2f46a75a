"""How well each stage finds the test films that known users went on to like."""

import numpy as np

from movie_retrieval.arrays import Floats, blocks
from movie_retrieval.data.split import Split
from movie_retrieval.evaluation.metrics import ndcg
from movie_retrieval.models.base import Predictor, Scorer
from movie_retrieval.models.ranking.fit import liked_only
from movie_retrieval.models.ranking.ranker import Ranker
from movie_retrieval.models.top_k import hide_seen, top_k
from movie_retrieval.progress import track

MOST_USERS = 20_000


def evaluate_ranking(
    split: Split, scorer: Scorer, predictor: Predictor, ranker: Ranker
) -> dict[str, Floats]:
    """NDCG@10 of each stage, for each user who liked a test film. The arrays may be empty."""
    holdout = liked_only(split.test, split.dataset.scale).sample(MOST_USERS, split.seed)
    found: dict[str, Floats] = {stage: np.zeros(len(holdout)) for stage in ("retrieval", "ranking")}
    for rows in track(list(blocks(len(holdout), len(split.dataset.catalogue))), "Ranking"):
        batch = holdout[rows]
        scores = hide_seen(scorer.scores(batch.queries), batch.queries)
        ranked = ranker.rank(batch.queries, scores, predictor, 10)
        found["retrieval"][rows] = ndcg(top_k(scores, 10).films, batch.targets)
        found["ranking"][rows] = ndcg(ranked.films, batch.targets)
    return found
