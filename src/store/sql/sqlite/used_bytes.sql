SELECT (page_count - freelist_count) * page_size - (SELECT COALESCE(SUM(length(filler)), 0) FROM ballast)
FROM pragma_page_count(), pragma_freelist_count(), pragma_page_size()
