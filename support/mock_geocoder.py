"""Responses for a mock of the Photon geocoder."""

import json


def build_photon_response(address):
    """Match "N Elm Street" at latitude N and longitude 13.5, and no other address."""
    number, _, street = address.partition(" ")
    features = []
    if street.lower().startswith("elm street"):
        point = {"type": "Point", "coordinates": [13.5, float(number)]}
        properties = {"housenumber": number, "street": "Elm Street", "city": "Madeup", "osm_id": 1}
        features.append({"type": "Feature", "geometry": point, "properties": properties})
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()
