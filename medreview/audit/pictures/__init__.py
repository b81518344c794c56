"""The checks that look at pictures' pixels, and what the lead does about their flags."""
