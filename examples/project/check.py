"""`python check.py Api` or `Jobs`: fails until that module takes its tokens from the store."""

import unittest

from api import headers
from jobs import export_job


class Api(unittest.TestCase):
    def test_sends_the_rotated_token(self):
        self.assertEqual(headers("ada"), {"Authorization": "Bearer rotated-token"})


class Jobs(unittest.TestCase):
    def test_queues_the_rotated_token(self):
        self.assertEqual(export_job("ada"), {"queue": "exports", "token": "rotated-token"})


if __name__ == "__main__":
    unittest.main()
