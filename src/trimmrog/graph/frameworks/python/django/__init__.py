"""Django, and its REST framework."""
