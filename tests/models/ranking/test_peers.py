import numpy as np
from scipy.sparse import csr_array

from movie_retrieval.models.ranking.peers import Peers


def test_the_fans_of_all_the_films_outweigh_the_fans_of_each():
    # Film 2 goes with films 0 and 1 together; film 3 with each alone, and twice as often.
    histories = [[1, 1, 1, 0, 0]] + [[1, 0, 0, 1, 1], [0, 1, 0, 1, 1]] * 2
    interest = np.array(histories, np.float32)
    peers = Peers.fit(csr_array(interest), interest.sum(axis=1), seed=0)
    one, both = (peers.scores(np.arange(count), np.ones(count)) for count in (1, 2))
    assert one[3] > one[2]
    assert both[2] > 2 * both[3]
