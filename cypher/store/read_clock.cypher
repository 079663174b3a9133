// Whether the database answers, and its time.
RETURN datetime.realtime().epochMillis AS now
