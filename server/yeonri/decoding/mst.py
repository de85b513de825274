"""The maximum spanning tree with a single root, by Chu, Liu and Edmonds, in quadratic time."""

import numpy as np

from yeonri.decoding.trees import Heads, Scores
from yeonri.model.compiled import step

ROOT_PENALTY = 1e7
"""Taken from every root arc, so that the best tree has as few of them as it can."""


@step
def spanning_tree(arc_scores: Scores, heads: Heads) -> None:
    """Write the highest-scoring tree with a single root into `heads`.

    arc_scores[d, h] scores word h as the head of word d; index 0 is the root. Each node takes its best incoming arc,
    and a cycle is contracted into a new node, which takes over the row and column of one of its members.
    """
    size = len(heads)
    weights = np.empty((size, size), np.float64)
    arcs = np.empty((size, size), np.int64)  # the original arc, d * size + h, behind each weight
    node_at, source = np.empty(size, np.int64), np.empty(size, np.int64)  # by row; -1 for none
    row_of, entering, parent = np.empty(2 * size, np.int64), np.empty(2 * size, np.int64), np.empty(2 * size, np.int64)
    for word in range(size):
        node_at[word], row_of[word], source[word] = word, word, -1
        for head in range(size):
            weights[word, head] = arc_scores[word, head] - ROOT_PENALTY * (head == 0)
            arcs[word, head] = word * size + head

    node, nodes = 1, size
    while node < nodes:
        row, best = row_of[node], 0
        for head in range(1, size):
            if head != row and node_at[head] >= 0 and weights[row, head] > weights[row, best]:
                best = head
        entering[node], source[row] = arcs[row, best], best
        gain = weights[row, best]
        for head in range(size):
            weights[row, head] -= gain
        node += 1

        ancestor = best
        while ancestor != row and source[ancestor] >= 0:
            ancestor = source[ancestor]
        if ancestor == row:
            member = best
            while member != row:
                parent[node_at[member]], node_at[member] = nodes, -1
                for other in range(size):
                    if weights[member, other] > weights[row, other]:
                        weights[row, other], arcs[row, other] = weights[member, other], arcs[member, other]
                    if weights[other, member] > weights[other, row]:
                        weights[other, row], arcs[other, row] = weights[other, member], arcs[other, member]
                member = source[member]
            parent[node_at[row]], node_at[row], row_of[nodes], source[row] = nodes, nodes, row, -1
            nodes += 1
            for other in range(size):
                if source[other] >= 0 and node_at[source[other]] < 0:
                    source[other] = row

    # Expand, outermost first: the arc that enters a cycle displaces those of the nodes that it passes into.
    for node in range(nodes - 1, 0, -1):
        if entering[node] >= 0:
            word = entering[node] // size
            heads[word] = entering[node] % size
            while word != node:
                entering[word], word = -1, parent[word]
