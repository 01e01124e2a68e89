"""The separation network: masks for the guitar and the bass in a mix."""
