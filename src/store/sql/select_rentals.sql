SELECT browser, session, holder, seen_at FROM rentals
