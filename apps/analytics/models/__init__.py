from apps.analytics.models.clusters import Clustering
from apps.analytics.models.people import IdentityRuling
from apps.analytics.models.topics import ClosedTopicCheck, TopicChoice

__all__ = ["ClosedTopicCheck", "Clustering", "IdentityRuling", "TopicChoice"]
