from clustering.ui.server.warmup import warm_up_server

with warm_up_server() as is_first_run:
    # Imported late, so that the browser loads Plotly while the server loads its libraries.
    from clustering.ui.navigation import run_app

    run_app(is_first_run)
