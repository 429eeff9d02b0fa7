-- The lock keeps the row, and so the right to write, until the transaction ends.
SELECT id FROM replicas WHERE id = $1 FOR KEY SHARE
