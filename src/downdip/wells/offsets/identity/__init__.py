"""Recognise one wellbore, or one typewell, under two names."""
