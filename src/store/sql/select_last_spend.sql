SELECT MAX(spent_at) FROM spend WHERE purpose = $1 AND tokens > 0
