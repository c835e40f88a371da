from contextlib import closing

from guard.library.contest import Contest


def test_entrants_are_ranked_by_name_and_description():
    entrants = [("wheel", "Throws bowls."), ("glaze", "Glazes bowls for the kiln."), ("kiln", "Fires the kiln.")]
    with closing(Contest(entrants)) as contest:
        assert list(contest.ranked("please fire the kiln")) == [2, 1]
        assert list(contest.ranked("?!")) == []
