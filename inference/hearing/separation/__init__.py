"""Takes the guitar or the bass out of a mix."""
