import "./assembly.test";
import "./navigation.test";
import "./refresh.test";
import "./identity.test";
import "./place.test";
import "./appearance.test";
import "./performance.test";
