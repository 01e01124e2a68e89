"""The network that hears the bass line of a whole mix."""
