# Recognition features are computed at this size and rate, whatever the source has.
working:
  # Pictures are scaled to this area, keeping their shape. Raise it if the actors are very small.
  pixels: 76800
  # Raise it for actions that are over in a few tenths of a second.
  fps: 15
