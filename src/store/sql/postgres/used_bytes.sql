-- What the rows hold, as the files do not shrink when rows go.
SELECT CAST(
    (SELECT COALESCE(SUM(octet_length(data) + COALESCE(octet_length(screenshot), 0) + file_bytes), 0) FROM runs)
    + (SELECT COALESCE(SUM(octet_length(data)), 0) FROM outbox)
AS BIGINT)
