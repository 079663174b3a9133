// Comes before every migration: there is one :Store, which holds the format version.
CREATE CONSTRAINT store_name IF NOT EXISTS FOR (s:Store) REQUIRE s.name IS UNIQUE
