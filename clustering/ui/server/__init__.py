"""State that all sessions share: the job queue, the memory budget and the Streamlit adapter."""
