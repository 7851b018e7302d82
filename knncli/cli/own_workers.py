"""Workers for a process of our own."""

from knncli.compute.workers import Workers, allowed_cpus


class OwnWorkers(Workers):
    def limit_pandas(self) -> None:
        import pandas as pd

        if self.threads < allowed_cpus():  # otherwise pandas' own choice is within the limit
            pd.set_option("mode.max_threads", self.threads)
