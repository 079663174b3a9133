// Format 1 kept hints and edges in a receipt by position. Such a key stays spent, so that a repeat
// is refused and writes nothing twice.
MATCH (r:Receipt)
WHERE r.answer CONTAINS '"hints":[[' OR r.answer CONTAINS '"edge":['
SET r.fingerprint = '';
