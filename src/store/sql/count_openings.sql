SELECT COUNT(*) FROM openings WHERE opened_at > $1
