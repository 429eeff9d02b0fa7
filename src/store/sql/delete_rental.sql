DELETE FROM rentals WHERE browser = $1 AND session = $2
