// What a walk passes through without counting a hop.
Cancelled|Start
