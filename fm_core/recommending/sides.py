"""A ranker has two sides, users and items. Each is a list of ids, described by features."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix, hstack, identity, vstack
from sklearn.preprocessing import normalize

from fm_core.data.encoding import TableEncoder
from fm_core.data.files import quoted
from fm_core.errors import DataError


@dataclass(frozen=True)
class Design:
    """Row r of X holds the features of `ids[r]`. Column j is named `fields[j]=labels[j]`."""

    ids: pd.Index
    X: csr_matrix
    fields: pd.Index
    labels: pd.Index
    encoder: TableEncoder | None = None  # it wrote the last columns, from a table of features
    normalized: bool = False  # whether each row is scaled to sum to 1

    @classmethod
    def of_ids(cls, ids: pd.Index) -> Self:
        """Each id is a feature of its own: plain matrix factorization."""
        X = identity(len(ids), np.float32, "csr")
        return cls(ids, X, pd.Index([ids.name]).repeat(len(ids)), ids.astype(str))

    def with_features(self, table: pd.DataFrame | None, normalized: bool) -> Self:
        """Add a table's columns as features. An id that the table lacks gets none of them."""
        if table is None or table.columns.empty:
            return self
        encoder = TableEncoder(mark_missing=False).fit(table)
        encoded = vstack([encoder.transform(table), csr_matrix((1, len(encoder.fields_)))], "csr")
        design = replace(
            self,
            fields=self.fields.append(pd.Index(encoder.field_names_)[encoder.fields_]),
            labels=self.labels.append(pd.Index(encoder.labels_)),
            encoder=encoder,
            normalized=normalized,
        )
        return replace(design, X=design._rows(self.X, encoded[table.index.get_indexer(self.ids)]))

    @property
    def n_own(self) -> int:
        """The number of columns that come before the encoder's."""
        return len(self.fields) - (len(self.encoder.fields_) if self.encoder else 0)

    def encode(self, table: pd.DataFrame) -> csr_matrix:
        """Rows for newcomers who have the table's features and nothing else."""
        encoded = self.encoder.transform(table) if self.encoder else csr_matrix((len(table), 0))
        return self._rows(csr_matrix((len(table), self.n_own)), encoded)

    def pad(self, own: csr_matrix) -> csr_matrix:
        """Rows for newcomers who have none of the table's features."""
        return self._rows(own, csr_matrix((own.shape[0], len(self.fields) - self.n_own)))

    def _rows(self, own: csr_matrix, encoded: csr_matrix) -> csr_matrix:
        X = hstack([own, encoded], "csr", np.float32)
        X.sort_indices()
        return normalize(X, "l1") if self.normalized else X

    def rows_of(self, ids: object) -> np.ndarray:
        wanted = pd.Index(ids, tupleize_cols=False)
        rows = self.ids.get_indexer(wanted)
        if (rows < 0).any():
            raise DataError(
                f"There is no {self.ids.name} {wanted[rows < 0].tolist()[0]!r:.60} in the model. "
                f"Use an id from the training data, such as {self.ids[:1].tolist()[0]!r:.60}."
            )
        return rows


@dataclass(frozen=True)
class Side:
    """What training learnt about the features, and what that adds up to for each id."""

    design: Design
    V: np.ndarray  # a vector for each feature
    w: np.ndarray  # a weight for each feature
    vectors: np.ndarray  # X V: a vector for each id
    biases: np.ndarray  # X w

    @classmethod
    def learnt(cls, design: Design, V: np.ndarray, w: np.ndarray) -> Self:
        V, w = np.array(V, np.float32), np.array(w, np.float32)  # copies: training goes on
        return cls(design, V, w, design.X @ V, design.X @ w)

    def with_rows(self, ids: pd.Index, X: csr_matrix) -> Self:
        old = self.design
        if taken := [new for new in ids if new in old.ids]:
            raise DataError(
                f"The model already has the {old.ids.name} {quoted(taken[0])}. "
                "Give the newcomer an id of its own."
            )
        all_ids = old.ids.append(ids).rename(old.ids.name)
        design = replace(old, ids=all_ids, X=vstack([old.X, X], "csr", np.float32))
        return self.learnt(design, self.V, self.w)

    def with_own_vector(self, new_id: object, vector: np.ndarray) -> Self:
        """Add an id whose one feature is itself. It comes first, as the encoder's come last."""
        old = self.design
        design = replace(
            old,
            X=hstack([csr_matrix((len(old.ids), 1)), old.X], "csr", np.float32),
            fields=old.fields.insert(0, old.ids.name),
            labels=old.labels.insert(0, str(new_id)),
        )
        wider = replace(self, design=design, V=np.vstack([vector, self.V]), w=np.r_[0, self.w])
        row = csr_matrix(([1], ([0], [0])), (1, len(design.fields)))
        return wider.with_rows(pd.Index([new_id], tupleize_cols=False), row)
