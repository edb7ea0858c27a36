from apps.productions.models.volumes import Produced, Volume

__all__ = ["Produced", "Volume"]
