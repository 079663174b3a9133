// How many more tasks are in a `state`, by the rows of `changed`.
size([row IN changed WHERE row[4] = {{state}}]) - size([row IN changed WHERE row[3] = {{state}}])
