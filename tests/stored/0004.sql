INSERT INTO rentals (browser, session, holder, seen_at) VALUES ('cloud', 'session-1', 'holder-1', 1798267200000);
